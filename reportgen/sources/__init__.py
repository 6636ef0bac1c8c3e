"""Files, URLs and VecDyn in, bytes on this disk out. The only stage that uses the network."""
