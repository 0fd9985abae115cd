"""Opening, closing and exporting."""
