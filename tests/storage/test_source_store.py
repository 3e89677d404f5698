from strive_desktop.services import commands
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.storage import source_store
from tests.mailboxes import build_message, import_messages, list_names, load_named_message


def test_deleting_a_source_erases_its_text_and_keeps_its_labels(library):
    shared = build_message("shared")
    import_messages(library, shared, name="kept.mbox")
    mbox_path = import_messages(library, shared, build_message("secret", "Please feed the quokka."))
    secret = load_named_message(library, "secret")
    commands.label_span(library, secret.id, secret.sentences[0], True)

    (source,) = [each for each in source_store.list_sources(library) if each.path == mbox_path]
    assert source_store.delete_source(library, source) == 1
    assert list_names(library) == ["shared"]
    assert [path for path in library.directory.iterdir() if b"quokka" in path.read_bytes()] == []
    library.verify_integrity()

    import_paths(library, [mbox_path])
    assert load_named_message(library, "secret").annotations.action is True
