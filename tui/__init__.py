"""What people see and type. It holds no research logic."""
