"""What any kernel or driver needs: compiling, threads, progress and checks of arguments."""
