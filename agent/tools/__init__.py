"""What the model can call: few tools, well described, behind one Protocol."""
