"""A bake in the form that game engines play, with a sample shader and a web page."""
