"""From files of any kind to a data set with its gold."""
