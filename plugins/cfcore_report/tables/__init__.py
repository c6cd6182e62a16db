"""Write a result's tables and scores as Markdown and LaTeX."""
