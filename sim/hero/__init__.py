"""Hero waves: breakers on cue."""
