"""From the tools that an eval set lists to tools that the lab can offer and run."""
