"""Attempts on a Dask cluster. One coordinator keeps the schedule, the budget and the folder."""
