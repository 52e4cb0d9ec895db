"""The importer for the Schema-Guided Dialogue data set."""
