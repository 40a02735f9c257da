"""Clips of many containers, codecs and oddities, as commands for the ffmpeg program."""

import shlex
import shutil
import subprocess

import pytest

SECONDS, RATE, BITS = 4, 25, 8

# Each frame spells its number in black and white bars, above a moving picture that gives the codec work.
NUMBERED = (
    f"color=s={BITS}x2:r={RATE}:d={SECONDS},format=gray,geq='255*mod(floor(N/pow(2,X)),2)',"
    f"scale=96:32:flags=neighbor,setsar=1,format=yuv420p[bars];testsrc2=s=96x32:r={RATE}:d={SECONDS}[rest];[bars][rest]vstack"
)
CLIP = f'-f lavfi -i "{NUMBERED}"'
SOUND = f"-f lavfi -i sine=d={SECONDS}:r=44100"
UNEVEN = "-vf \"select='lt(mod(n,30),9)+not(mod(n,11))'\" -vsync vfr"
H264 = "-c:v libx264 -g 12 -bf 3 -b_strategy 0 -sc_threshold 0"
HEVC = "-c:v libx265 -x265-params log-level=none:pools=1:keyint=12"
MPEG2 = "-c:v mpeg2video -q:v 3 -bf 2"
MPEG4 = "-c:v mpeg4 -q:v 3 -bf 2"
VP9 = "-c:v libvpx-vp9 -g 12 -cpu-used 8"
AV1 = "-c:v libaom-av1 -g 12 -cpu-used 8 -usage realtime"


def made(options):
    return [f"{CLIP} {options} OUT"]


def copied(before, after="", options=H264, first="first.mp4"):
    return [f"{CLIP} {options} {first}", f"{before} -i {first} -c copy {after} OUT"]


def joined(second):
    return [f"{CLIP} {H264} -t 2 a.ts", f"{CLIP} {H264} -ss 2 {second} b.ts"]


USUAL = {
    "plain.mp4": made(H264),
    "open_gop.mp4": made(f"{H264} -x264-params open-gop=1"),
    "intra_refresh.mp4": made("-c:v libx264 -g 12 -x264-params intra-refresh=1"),
    "hevc.mkv": made(HEVC),
    "vp9.webm": made(VP9),
    "b_frames.avi": made(H264),
    "mpeg2.mpg": made(MPEG2),
    "h264.ts": made(H264),
    "raw.h264": made(H264),
    "uneven.mkv": made(f"{UNEVEN} {H264}"),
    "cut.mp4": copied("-ss 0.7"),
    "late_video.mp4": copied(f"{SOUND} -itsoffset 1", "-c:a aac"),
    "late_container.mkv": copied("", "-output_ts_offset 7"),
    "wide_pixels.mp4": made(f"-vf setsar=2 {H264}"),
    "turned_wide_pixels.mp4": copied("", "-metadata:s:v rotate=90", f"-vf setsar=2 {H264}"),
    "bt709_full.webm": made(f"{VP9} -colorspace bt709 -color_range pc"),
}
WIDER = {
    **{f"h264.{kind}": made(H264) for kind in ("mov", "mkv", "flv", "m2ts", "3gp", "nut", "asf", "mpg")},
    **{f"hevc.{kind}": made(HEVC) for kind in ("mp4", "ts", "hevc")},
    **{f"mpeg2.{kind}": made(MPEG2) for kind in ("ts", "vob", "mkv", "mov", "avi", "m2v", "mxf")},
    **{f"mpeg4.{kind}": made(MPEG4) for kind in ("mp4", "mkv", "avi", "ts")},
    **{f"mjpeg.{kind}": made("-c:v mjpeg -q:v 3") for kind in ("avi", "mov", "mkv", "mjpeg")},
    **{f"av1.{kind}": made(AV1) for kind in ("mp4", "webm", "ivf")},
    **{f"default.{kind}": made("-q:v 5") for kind in ("flv", "wmv", "ogv", "gif", "mpg", "y4m", "rm")},
    **{f"uneven.{kind}": made(UNEVEN) for kind in ("mp4", "flv", "ts", "gif", "wmv", "avi")},
    **{f"sound.{kind}": made(SOUND) for kind in ("mp4", "flv", "ts", "mpg", "wmv", "avi", "ogv", "mkv")},
    **{f"late_video.{kind}": copied(f"{SOUND} -itsoffset 1", "-c:a pcm_s16le") for kind in ("mkv", "mov")},
    **{f"late_sound.{kind}": copied(f"-itsoffset 1 {SOUND}", "-c:a aac") for kind in ("mp4", "ts")},
    **{f"turned_{angle}.mp4": copied("", f"-metadata:s:v rotate={angle}") for angle in (90, 180, 270)},
    "sound.webm": made(f"{SOUND} {VP9}"),
    "aac.mkv": made(f"{SOUND} -c:a aac"),
    "still_ending.ogv": made("-vf tpad=stop_mode=clone:stop_duration=5 -q:v 5 -g 250"),
    "uneven.ogv": made(UNEVEN),
    "uneven_b_frames.mp4": made(f"{UNEVEN} {H264}"),
    "late_video.ts": copied(f"{SOUND} -itsoffset 1", "-c:a aac"),
    "late_container.mp4": copied("", "-output_ts_offset 7"),
    "wrapping_clock.ts": copied("", "-output_ts_offset 95440"),
    "fragmented.mp4": made(f"{H264} -movflags frag_keyframe+empty_moov"),
    "no_edit_list.mp4": made(f"{H264} -use_editlist 0"),
    "negative_offsets.mp4": made(f"{H264} -movflags negative_cts_offsets"),
    "ntsc.mp4": made(f"-r 30000/1001 {H264}"),
    "interlaced.mp4": made(f"{H264} -flags +ildct"),
    "temporal_layers.mp4": made(f"{HEVC}:temporal-layers=1"),
    "vp8.webm": made("-c:v libvpx -g 12 -auto-alt-ref 1"),
    "xvid.avi": made("-c:v libxvid -q:v 3 -bf 2"),
    "prores.mov": made("-c:v prores"),
    "cut.mkv": copied("-ss 0.7"),
    "cut_open_gop.mp4": copied("-ss 1.1", "", f"{H264} -x264-params open-gop=1"),
    "cut_hevc.mp4": copied("-ss 1.1", "", HEVC),
    "cut_between_keyframes.ts": copied("", "-ss 0.7 -copyinkf"),
    "from_avi.mp4": copied("", "", H264, "first.avi"),
    "wide_pixels_by_container.mkv": copied("", "-aspect 3:1"),
    "tall_pixels.mp4": made(f"-vf setsar=1/2 {H264}"),
    "cover_art.mp4": [
        "-f lavfi -i color=s=200x200 -frames:v 1 cover.png",
        *copied("-i cover.png", "-map 0 -map 1 -disposition:v:0 attached_pic"),
    ],
    "latin_title.avi": made("-metadata title=caf\udce9"),
    "bt2020.mp4": made(f"{H264} -colorspace bt2020nc"),
    "hdr_10_bit.mp4": made(f"{HEVC} -pix_fmt yuv420p10le -colorspace 9 -color_primaries 9 -color_trc 16"),
    "reserved_colours.mp4": copied(
        "", "-bsf:v h264_metadata=colour_primaries=3:transfer_characteristics=3:matrix_coefficients=3"
    ),
    "log_transfer.mp4": made(f"{H264} -color_trc log100"),
    "ycgco.mp4": made(f"{H264} -colorspace ycgco"),
    "odd_sided_pixels.webm": made(f"-vf scale=97:65,setsar=1 {VP9}"),
    "bt709.mp4": made(f"{H264} -colorspace bt709"),
    "bt709_full.mp4": made(f"{H264} -colorspace bt709 -color_range pc"),
    "bt2020_10_bit.mp4": made(f"{HEVC} -pix_fmt yuv420p10le -colorspace bt2020nc"),
    "full_10_bit.mkv": made(f"{H264} -pix_fmt yuv444p10le -color_range pc"),
    "rgb.mkv": made("-c:v libx264rgb"),
    "grey.mkv": made("-c:v ffv1 -pix_fmt gray"),
}
# These have no times of showing, and FFmpeg shows every frame late by its decoder's delay. We take that delay off.
DELAYED = {"b_frames.avi", "mpeg2.avi", "mpeg4.avi", "xvid.avi", "mpeg2.m2v", "h264.asf"}


def ffmpeg(words, folder):
    if not shutil.which("ffmpeg"):
        pytest.skip("the ffmpeg program is not installed")
    done = subprocess.run(["ffmpeg", "-nostdin", "-y", *shlex.split(words)], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done


def make(path, commands):
    for command in commands:
        ffmpeg(command.replace("OUT", path.name), path.parent)
    return path
