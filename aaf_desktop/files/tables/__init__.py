"""Tables and workbooks, as people save them."""
