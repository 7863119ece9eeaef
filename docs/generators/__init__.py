"""What writes the reference, the rules' pages and the editor types. `python -m docs.generators` runs it all."""
