<report><p>Herons nest in the reeds.</p></report>
