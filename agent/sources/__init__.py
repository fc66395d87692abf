"""Places to search: the web, wikis, papers and the user's own files, behind one Protocol."""
