"""Frames from video files, against what the ffmpeg program shows of clips that it made."""

import re
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from clips import BITS, DELAYED, H264, RATE, SECONDS, SOUND, USUAL, WIDER, ffmpeg, joined, made, make
from conftest import ROOT, run

import svlta
from svlta.generation.common.errors import UnreadableVideo
from svlta.generation.video.decoding import reading
from svlta.generation.video.files import encode
from svlta.generation.video.frames import even_times

FAULTS = ROOT.parent / "shared" / "faults" / "videos"


def played(path):
    """When FFmpeg shows each frame, and the frames. The sound is played too, as it may start the clock."""
    square = "scale=round(iw*sar):ih" if "turned" not in path.name else "scale=iw:round(ih/sar)"
    outputs = f"-map 0:V:0 -vf {square},format=rgb24,showinfo -vsync passthrough -f rawvideo -"
    done = ffmpeg(
        f"-max_error_rate 1 -threads 1 -i {path.name} {outputs} -map 0:V:0 -map 0:a? -c copy -copyinkf -f null -",
        path.parent,
    )
    log = done.stderr.decode(errors="replace")
    starts = np.array(re.findall(r" pts_time:(\S+)", log), dtype=float)
    width, height = map(int, re.search(r" s:(\d+)x(\d+) ", log).groups())
    pictures = np.frombuffer(done.stdout, np.uint8).reshape(len(starts), height, width, 3)
    # MPEG-PS now and then stamps a frame before its predecessor, too late to be shown.
    in_time = starts >= np.maximum.accumulate(starts)
    return starts[in_time], pictures[in_time]


def numbers(frames):
    _, height, width, _ = frames.shape
    bars = frames[:, height // 4, width // BITS // 2 :: width // BITS, 1]
    return ((bars > 128) @ 2 ** np.arange(BITS)).tolist()


def read(path, duration, times, size=None):
    return svlta.frames({"video": path, "duration": duration}, times, size)


def assert_plays_like_ffmpeg(path):
    starts, pictures = played(path)
    if path.name in DELAYED:
        starts -= starts[0]
    duration = max(starts[-1], 0) + 1 / RATE
    # Where pixels or colours are resampled, the two differ along sharp edges.
    tolerance = 7 if re.search("pixels|10_bit|interlaced", path.name) else 1.5
    # Clear of the frames' edges, since versions of FFmpeg differ by a few milliseconds on when a sound starts.
    dense = np.arange(0.018, duration, 1 / RATE)
    for times in (dense, dense[::-17], dense[3::24], dense[-1:], [0, 0]):
        expected = pictures[np.maximum(np.searchsorted(starts, times, side="right") - 1, 0)]
        frames = read(path, duration, times)
        assert frames.shape == expected.shape
        assert numbers(frames) == numbers(expected)
        assert abs(frames.astype(int) - expected).mean(axis=(1, 2, 3)).max() < tolerance


@pytest.mark.parametrize("name", [*USUAL, *(pytest.param(name, marks=pytest.mark.slow) for name in WIDER)])
def test_frames_are_those_that_ffmpeg_shows(name, tmp_path):
    assert_plays_like_ffmpeg(make(tmp_path / name, (USUAL | WIDER)[name]))


@pytest.mark.parametrize("name", ["plain.mp4", "open_gop.mp4", "cut.mp4", "hevc.mkv", "vp9.webm"])
def test_common_files_are_not_decoded_in_full(name, tmp_path, monkeypatch):
    path = make(tmp_path / name, USUAL[name])
    monkeypatch.delattr(reading, "playing")
    first = 18 if name == "cut.mp4" else 0
    for index in range(0, 40, 3):
        assert numbers(read(path, 3.2, [(index + 0.5) / RATE, 3.01])) == [first + index, first + 75]


@pytest.mark.parametrize("name", ["b_frames.avi", "open_gop.mp4", "late_stream.mp4"])
def test_files_that_were_once_misread(name):
    if not (FAULTS / name).exists():
        pytest.skip("the shared files are not in ../shared/faults")
    assert_plays_like_ffmpeg(FAULTS / name)


@pytest.mark.parametrize("matrix", [(-1, 0, 0, 1), (1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0)])
def test_a_mirrored_track_is_shown_mirrored(matrix, tmp_path):
    path = make(tmp_path / "v.mp4", made(H264))
    content = bytearray(path.read_bytes())
    start = content.rindex(b"tkhd") + 44
    content[start : start + 20] = (np.insert(matrix, 2, 0) << 16).astype(">i4").tobytes()
    path.write_bytes(content)
    assert_plays_like_ffmpeg(path)


def test_packed_b_frames_are_shown_in_their_turn(tmp_path):
    """DivX stores a B-frame in the packet of the frame after it, and leaves a stub in its place."""
    plain = make(tmp_path / "plain.avi", made("-c:v mpeg4 -q:v 3 -bf 1 -g 200 -frames:v 99"))
    picture, user_data = b"\0\0\1\xb6", b"\0\0\1\xb2"
    with av.open(plain) as source, av.open(tmp_path / "packed.avi", "w") as target:
        stream = target.add_stream("mpeg4", RATE, width=96, height=64)
        first, *rest = (bytes(packet) for packet in source.demux() if packet.size)
        contents = [first.replace(picture, user_data + b"DivX503b1393p" + picture)]
        for forward, between in zip(rest[::2], rest[1::2], strict=True):
            contents += [forward + between, picture + b"\x50\x9f"]
        for index, content in enumerate(contents):
            packet = av.Packet(content)
            packet.stream, packet.dts, packet.pts, packet.time_base = stream, index, index, Fraction(1, RATE)
            packet.is_keyframe = index == 0
            target.mux(packet)
    assert b"packed B-frames" in ffmpeg("-i packed.avi -f null -", tmp_path).stderr
    assert numbers(read(tmp_path / "packed.avi", SECONDS, (np.arange(99) + 0.5) / RATE)) == list(range(99))


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make(tmp_path / "other.mp4", made(H264))
    (tmp_path / "v.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    assert b"frame=  100" in ffmpeg("-i v.mp4 -f null -", tmp_path).stderr
    with pytest.raises(UnreadableVideo):
        read("v.mp4", SECONDS, [0])


@pytest.mark.parametrize("second", ["", "-output_ts_offset 500", "-s 192x128"])
def test_joined_recordings_play_on_through_a_new_clock_or_size(second, tmp_path):
    path = make(tmp_path / "v.ts", joined(second))
    path.write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    assert numbers(read(path, SECONDS, [0.01, 1.97, 2.01, 3.97])) == [0, 49, 50, 99]
    assert read(path, SECONDS, [3]).shape == (1, 64, 96, 3)


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts"])
def test_frames_around_a_damaged_stretch_keep_their_times(name, tmp_path):
    path = make(tmp_path / name, made(f"{H264} -cluster_time_limit 400"))
    content = bytearray(path.read_bytes())
    middle = len(content) * 2 // 5
    content[middle : middle + 2000] = bytes(2000)
    path.write_bytes(content)
    shown = numbers(read(path, SECONDS, (np.arange(100) + 0.5) / RATE))
    assert shown[:20] == list(range(20))
    assert shown[75:] == list(range(75, 100))


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.avi", "v.ts"])
def test_a_file_cut_short_is_refused_whichever_times_are_asked_for(name, tmp_path):
    path = make(tmp_path / name, made(f"{H264} -movflags faststart"))
    assert numbers(read(path, SECONDS + 1.9, [SECONDS + 1.9])) == [99]
    with pytest.raises(UnreadableVideo, match=rf"{name}: its pictures end at 4\.0 s.* 20 s"):
        read(path, 20, [0])
    content = path.read_bytes()
    kept = content[: len(content) // 3]
    # A download that stopped leaves a short file, or one of full size that ends in zeros.
    for broken in (kept, kept.ljust(len(content), b"\0")):
        path.write_bytes(broken)
        for times in ([], [0], even_times(SECONDS, 8)):
            with pytest.raises(UnreadableVideo, match=r"pictures end at [01]\.\d s.* 4 s"):
                read(path, SECONDS, times)


@pytest.mark.parametrize(("name", "b_frames"), [("v.mp4", "0"), ("v.mkv", "0"), ("v.mkv", "2")])
def test_a_last_frame_that_is_held_for_long_counts_in_full(name, b_frames, tmp_path):
    with av.open(tmp_path / name, "w") as file:
        stream = file.add_stream("libx264", RATE, {"bf": b_frames}, width=64, height=48)
        shades = range(110, 201, 10)
        pictures = [av.VideoFrame.from_ndarray(np.full((48, 64, 3), shade, np.uint8), "rgb24") for shade in shades]
        packets = [packet for picture in [*pictures, None] for packet in stream.encode(picture)]
        max(packets, key=lambda packet: packet.pts).duration = 20 * RATE
        file.mux(packets)
    assert read(tmp_path / name, 20, [19]).mean() == pytest.approx(200, abs=3)


def test_a_gif_that_pauses_at_its_end_counts_in_full(tmp_path):
    assert numbers(read(make(tmp_path / "v.gif", made("-final_delay 1700")), 20, [19])) == [99]


def test_sound_may_outlast_the_pictures_a_little_but_does_not_stand_in_for_them(tmp_path):
    path = make(tmp_path / "v.mp4", made(f"-f lavfi -i sine=d=9 {H264}"))
    assert numbers(read(path, 5.5, [5.5])) == [99]
    with pytest.raises(UnreadableVideo, match="pictures end at 4"):
        read(path, 9, [0])
    with pytest.raises(UnreadableVideo, match="no video stream"):
        read(make(tmp_path / "sound.mp4", [f"{SOUND} OUT"]), SECONDS, [0])


@pytest.fixture
def grey(tmp_path):
    """Two seconds that brighten from frame to frame, as the project writes them."""
    path = tmp_path / "grey.mp4"
    path.write_bytes(encode((np.full((48, 64, 3), 10 * index, np.uint8) for index in range(20)), (64, 48)))
    return path


def test_what_is_written_is_read_back_between_black_bars(grey):
    frames = svlta.frames({"video": {"path": "v", "bytes": grey.read_bytes()}, "duration": 2}, [1.5, 0.3], (128, 48))
    assert frames[:, :, 32:96].mean(axis=(1, 2, 3)) == pytest.approx([150, 30], abs=2)
    assert not frames[:, :, :32].any() and not frames[:, :, 96:].any()


def test_no_times_give_no_frames(grey):
    assert read(grey, 2, []).shape == (0, 48, 64, 3)
    assert read(grey, 2, [], (32, 16)).shape == (0, 16, 32, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
def test_too_little_memory_is_explained(grey):
    program = f"""
import resource, svlta
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
try:
    svlta.frames({{"video": {str(grey)!r}, "duration": 2}}, [0] * 600, (2048, 2048))
except svlta.SVLTAError as error:
    print(type(error).__name__, error)
"""
    said = run(sys.executable, "-c", program, cwd=ROOT).stdout
    assert said.startswith("SVLTAError") and "Lower their number or their size" in said


def test_a_file_with_a_varying_frame_rate_is_read_by_its_true_times(tmp_path):
    starts = [0, 40, 80, 1000, 1040, 3000, 3500, 3540]
    with av.open(tmp_path / "v.mp4", "w") as file:
        stream = file.add_stream("libx264", 25, width=64, height=48, time_base=Fraction(1, 1000))
        for index, start in enumerate(starts):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 30 * index, np.uint8), "rgb24")
            frame.pts, frame.time_base = start, Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    frames = svlta.frames({"video": tmp_path / "v.mp4", "duration": 3.6}, [0.9, 1.0, 2.99, 3.6, 0.04], (32, 24))
    assert (frames.mean(axis=(1, 2, 3)) / 30).round().tolist() == [2, 3, 4, 7, 1]
    (tmp_path / "v.mp4").write_text("not a video")
    with pytest.raises(svlta.SVLTAError, match="Cannot read the video"):
        svlta.frames({"video": tmp_path / "v.mp4", "duration": 3.6}, [0])
