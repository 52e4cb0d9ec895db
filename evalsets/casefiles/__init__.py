"""Case files of every format, as people and other tools save them."""
