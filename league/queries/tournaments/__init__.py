"""Reading championships and brackets. `state.Tournament` gathers the facts, and everything else starts from one."""
