"""dlib's published models."""

import vsum

LANDMARKS = "shape_predictor_5_face_landmarks.dat"
NETWORK = "dlib_face_recognition_resnet_model_v1.dat"
DLIB = vsum.Pretrained(
    name="faces",
    purpose="finding people",
    licence="public domain",
    megabytes=27,
    origin=vsum.WebFolder("https://github.com/davisking/dlib-models/raw/master", ".bz2"),
    checksums={
        LANDMARKS: "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
        NETWORK: "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    },
    option="faces.weights",
    modules=("dlib",),
    requirement=".[faces]",
)
