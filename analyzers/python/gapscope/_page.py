"""Shows an HTML report in a notebook."""
import html


def framed(page: str) -> str:
    """The frame keeps the page's styles and scripts apart from the notebook's."""
    return (f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" title="gapscope report" '
            'style="width: 100%; height: 800px; border: 0; resize: vertical"></iframe>')
