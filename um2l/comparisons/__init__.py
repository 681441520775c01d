"""How the cells of two items are compared, for the link likelihood."""
