"""The experiments of Schütze 1998 and of Gale, Church and Yarowsky 1992."""
