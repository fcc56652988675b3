"""What every part uses: errors, progress, limits, and small facts about text and arrays."""
