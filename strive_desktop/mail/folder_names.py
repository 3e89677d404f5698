"""Mail folder names as the mail client shows them, and the roles of special folders."""

import binascii
import re
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache

from strive_desktop.mail.charsets import sanitize_text
from strive_desktop.mail.message import Flag, SkipReason

_NAMES_BY_ROLE: dict[SkipReason | Flag, str] = {
    SkipReason.SPAM: """spam, junk, junk mail, junk email, junk e mail, bulk mail, spamverdacht,
        courrier indésirable, indésirables, pourriel, pourriels, correo no deseado, no deseado,
        posta indesiderata, indesiderata, lixo eletrônico, lixo eletrónico, ongewenste e mail,
        ongewenst, skräppost, uønsket mail, søppelpost, roskaposti, wiadomości śmieci,
        nevyžádaná pošta, спам, нежелательная почта, 迷惑メール, 垃圾邮件, 垃圾郵件, 스팸함""",
    SkipReason.TRASH: """trash, bin, deleted, deleted items, deleted messages, papierkorb,
        gelöschte elemente, gelöschte objekte, gelöscht, corbeille, éléments supprimés, papelera,
        elementos eliminados, cestino, posta eliminata, lixeira, lixo, itens excluídos,
        itens eliminados, prullenbak, prullenmand, verwijderde items, papperskorgen, papperskorg,
        borttaget, papirkurv, slettet post, roskakori, kosz, elementy usunięte, koš, çöp kutusu,
        корзина, удаленные, удалённые, ゴミ箱, ごみ箱, 削除済みアイテム, 已删除邮件, 已删除,
        垃圾桶, 휴지통""",
    SkipReason.DRAFT: """drafts, draft, entwürfe, entwurf, brouillons, brouillon, borradores,
        borrador, bozze, bozza, rascunhos, rascunho, concepten, utkast, kladder, luonnokset,
        wersje robocze, kopie robocze, koncepty, taslaklar, черновики, 下書き, 草稿, 草稿箱,
        임시보관함""",
    SkipReason.CHAT: "chat, chats, conversation history, чат, чаты, チャット",
    Flag.SENT: """sent, sent items, sent mail, sent messages, sentmail, outbox, unsent messages,
        gesendet, gesendete elemente, gesendete objekte, envoyé, envoyés, éléments envoyés,
        messages envoyés, enviado, enviados, enviadas, elementos enviados, itens enviados,
        e mails enviados, inviati, inviata, posta inviata, verzonden, verzonden items,
        verzonden berichten, skickat, sendt, sendt post, lähetetyt, wysłane, elementy wysłane,
        odeslané, odeslaná pošta, gönderilmiş postalar, отправленные, 送信済み, 送信済みメール,
        送信済みアイテム, 已发送, 已发送邮件, 已发邮件, 寄件備份, 보낸편지함""",
    Flag.STARRED: """starred, markiert, suivis, messages suivis, destacado, destacados, speciali,
        com estrela, met ster, помеченные, スター付き, 已加星标""",
    Flag.READ: """opened, geöffnet, ouvert, ouverts, abierto, abiertos, aperti, aberto, abertos,
        geopend""",
}
_ROLE_BY_NAME = {
    " ".join(name.split()): role
    for role, names in _NAMES_BY_ROLE.items()
    for name in names.split(",")
}
_WORD_SEPARATORS = str.maketrans("_-'", "   ")

_MAILBOX_SUFFIX = re.compile(r"(?i)(?:\.(?:sbd|mbox|imapmbox|mbx))?(?:\.(?:gz|bz2|xz|zst))?$")
_STORAGE_DIRECTORIES = re.compile(
    r"^(?:.*/)?(?:ImapMail|Mail(?=/Local Folders)|Takeout/[^/]++)/"  # above the mail folders
    r"|(?<![^/])(?:V\d++/)?[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}/"  # Apple's accounts, stores
    r"|(?<![^/])(?:Data/(?:\d/)*+)?Messages/$"
    r"|(?<![^/])(?:cur|new)/$"
    r"|(?<=\.mbox/)mbox/$"
)
_DUPLICATE_SUFFIX = re.compile(r"-\d(?=(?:\.sbd)?/)")
_MODIFIED_UTF7_RUN = re.compile(r"&([A-Za-z0-9+,]{3,}+|)-")


@lru_cache(maxsize=4096)
def get_folder_role(name: str) -> SkipReason | Flag | None:
    """Return the role that the folder name or Gmail label `name` implies for its messages."""
    return _ROLE_BY_NAME.get(" ".join(name.lower().translate(_WORD_SEPARATORS).split()))


def find_skip_reason(
    roles: Iterable[SkipReason | Flag | None], included_categories: Container[SkipReason]
) -> SkipReason | None:
    """Return the first of `roles` that is a `SkipReason` and not in `included_categories`."""
    return next(
        (
            role
            for role in roles
            if isinstance(role, SkipReason) and role not in included_categories
        ),
        None,
    )


@lru_cache(maxsize=4096)
def parse_folder_path(path: tuple[str, ...]) -> tuple[str, ...]:
    """Return the mail folder names in the directory `path`, without storage-only directories."""
    joined_path = unicodedata.normalize(
        "NFC", sanitize_text("".join(f"{directory}/" for directory in path))
    )
    if "ImapMail/" in joined_path:  # Thunderbird names the file "Sent-1" if "Sent" exists
        joined_path = _DUPLICATE_SUFFIX.sub("", joined_path)
    names = []
    for name in _STORAGE_DIRECTORIES.sub("", joined_path).split("/"):
        name = _MODIFIED_UTF7_RUN.sub(_decode_modified_utf7, _MAILBOX_SUFFIX.sub("", name))
        is_dotted = name.startswith((".", "INBOX.", "[Gmail]."))
        names += name.split(".") if is_dotted else [name]
    return tuple("Inbox" if name == "INBOX" else name for name in names if name)


def _decode_modified_utf7(match: re.Match[str]) -> str:
    """Decode a `match` of IMAP's modified UTF-7. An ampersand in an ordinary name is kept."""
    try:
        data = binascii.a2b_base64(match[1].replace(",", "/"), padded=False)
        return data.decode("utf-16-be") or "&"
    except ValueError:
        return match[0]
