"""Which language each reader gets, and the catalogues of translations."""
