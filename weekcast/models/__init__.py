"""River nowcasters, detectors, the papers' methods and scoring."""
