"""The parts of the HTML report: its drawings, its data, and its template, style and script."""
