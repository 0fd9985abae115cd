"""Outlines: the mask decoder, click selection and the CRFs."""
