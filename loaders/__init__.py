"""Files in; records into the record store and the graph; graph and table exports."""
