"""Compares words across engines: by spelling, by place, by sound and by likelihood."""
