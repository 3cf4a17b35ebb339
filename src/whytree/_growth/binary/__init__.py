"""What the growers of binary trees share: records, sums, histograms, scans and assembly."""
