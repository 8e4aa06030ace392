"""What a notebook calls to read as an article: prose, tables, figures and claims."""

from workbench.article.elements import claim, conclusion, figure, link, say, table, title
from workbench.article.prose import markdown

__all__ = ["claim", "conclusion", "figure", "link", "markdown", "say", "table", "title"]
