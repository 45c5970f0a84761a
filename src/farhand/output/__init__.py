"""What a command printed, made fit for a model or a page. The terminal and a job's log get it exact."""
