"""Finding second accounts and traded wins, with cases, sanctions and appeals."""
