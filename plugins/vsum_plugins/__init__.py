"""The built-in stages. Each is loaded through an entry point, as a third party's would be."""
