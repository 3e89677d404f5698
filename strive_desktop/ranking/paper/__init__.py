"""The STRIVE system of Bennett and Carbonell (2007). Section numbers refer to that paper."""
