"""What any kernel or driver needs: memory, threads, progress and checks of arguments."""
