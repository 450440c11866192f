"""What comes in and goes out: options, .nnsim files, reports and exports."""
