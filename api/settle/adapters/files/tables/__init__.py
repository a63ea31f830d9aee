"""CSV files and workbooks: finding the header, what each column holds, and how its dates and amounts are written."""
