"""numba's compiler with the repeated work taken out. It is imported only when a kernel is not in the cache.

These modules extend private classes of numba, so they are used only with the version that they were tested
with. They change how long compiling takes, and never what a kernel means.
"""
