<books>
<book><title>Book</title><author name="Ann"/><text>a note on the mapleone that we saw</text></book>
<book><title>Book</title><author name="Ann"/><text>a note on the mapletwo that we saw</text></book>
<book><title>Book</title><author name="Ann"/><text>a note on the maplesix that we saw</text></book>
</books>
