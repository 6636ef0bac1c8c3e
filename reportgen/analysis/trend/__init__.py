"""Is it really going up, did it step, and what moves with it?"""
