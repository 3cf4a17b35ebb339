"""What people look at: pictures, charts, the HTML report and the playground."""
