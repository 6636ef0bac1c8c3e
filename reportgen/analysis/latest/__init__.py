"""Is the latest period unusual, and when do the seasons come?"""
