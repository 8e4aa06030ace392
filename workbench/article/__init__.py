"""What a notebook calls to read as an article: prose, tables, figures and claims."""

from workbench.article.elements import claim, figure, say, table

__all__ = ["claim", "figure", "say", "table"]
