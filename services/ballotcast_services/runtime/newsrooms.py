"""The newsroom that the settings describe."""

from ballotcast.page.newsroom import Newsroom
from ballotcast.page.template_environment import environment
from ballotcast.page.theme import load_theme
from ballotcast_services.runtime.settings import Settings


def newsroom_of(settings: Settings) -> Newsroom:
    """Raises `InputError` at once for a theme that cannot be read, so that no reader is the first to find out."""
    newsroom = Newsroom(settings.newsroom, settings.language, settings.theme, str(settings.public_url or ""))
    load_theme(settings.theme)
    environment(newsroom)
    return newsroom
