"""The site elsewhere: pictures for shared links, and tables inside a club's own website."""
