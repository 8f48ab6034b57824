"""The polylingual topic model of Mimno et al. (2009), as Pruss et al. (2019) apply it to posts."""
