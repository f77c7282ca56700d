"""From the text of a query to weighted terms and constraints."""
