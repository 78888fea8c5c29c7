from rcp_core import RcpError, Settings, fit
from rcp_core.io.reading.files import File
from rcp_core.io.reading.limits import COMMAND_LINE
from rcp_core.predict.file_format import to_bytes
from rcp_core.predict.predictor import from_file
from tests.training.test_cache import contents, directory_of, with_each_bit_changed


def test_a_predictor_with_any_bit_of_its_directory_changed_is_whole_or_refused(small):
    predictor = fit(small, Settings(method="base", epochs=2, width=4))
    data, messages = to_bytes(predictor), set()
    for changed in with_each_bit_changed(data, *directory_of(data)):
        try:
            opened = from_file(File("a.rcp", changed, COMMAND_LINE))
        except RcpError as error:
            messages.add(str(error))
        else:
            assert contents(opened.model.weights) == contents(predictor.model.weights)
    assert {message.partition(" ")[0] for message in messages} == {"a.rcp"}
    assert any("cut off or damaged" in message for message in messages)
