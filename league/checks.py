"""TODO(ops)"""
