<orders>
<order order_id="o1"><text>a note on the nettleone that we saw</text></order>
<order order_id="o2"><text>a note on the nettletwo that we saw</text></order>
<order order_id="o3"><text>a note on the nettlesix that we saw</text></order>
</orders>
