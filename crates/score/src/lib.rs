//! Metrics for object detectors: ALCON, VOC, COCO and others.
