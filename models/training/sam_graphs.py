"""SAM 2.1's frame step as four networks with plain tensors in and out, for export."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe, rotate_pairwise

from trackapp.masks.sam.layout import CROP_SIZE, POINTER_SPAN

CELLS = CROP_SIZE // 16
MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).view(2, 1, 3, 1, 1) * 255


def load_sam(weights: Path) -> Sam2VideoModel:
    """The published model, set up for crops. The configuration's defaults are the tiny model's."""
    config: Any = Sam2VideoConfig(image_size=CROP_SIZE, memory_attention_rope_feat_sizes=[CELLS, CELLS])
    config.prompt_encoder_config.image_size = CROP_SIZE
    config.vision_config.backbone_config.image_size = [CROP_SIZE, CROP_SIZE]
    config.vision_config.backbone_feature_sizes = [[CELLS * scale] * 2 for scale in (4, 2, 1)]
    return Sam2VideoModel.from_pretrained(weights.parent, config=config, attn_implementation="eager").eval()


class Stage(nn.Module):
    def __init__(self, sam: Sam2VideoModel) -> None:
        super().__init__()
        self.sam: Any = sam


class Encoder(Stage):
    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(1, 3, S, S) RGB from 0 to 255 in; features at strides 4, 8 and 16 out."""
        fine, middle, coarse = self.sam.vision_encoder((crop - MEAN) / DEVIATION).fpn_hidden_states
        return self.sam.mask_decoder.conv_s0(fine), self.sam.mask_decoder.conv_s1(middle), coarse


class MemoryAttention(Stage):
    def forward(self, coarse: Tensor, memories: Tensor, ages: Tensor, pointers: Tensor, pointer_ages: Tensor) -> Tensor:
        """The coarse features, conditioned on (M, cells, 64) memories and (P, 256) object pointers."""
        sam, attention = self.sam, self.sam.memory_attention
        cos, sin = attention.rotary_emb(coarse, attention.position_ids)

        def rotated(tokens: Tensor) -> Tensor:
            return tokens * cos + rotate_pairwise(tokens) * sin

        def positions(encoding: nn.Module, channels: int) -> Tensor:
            return encoding((1, channels, CELLS, CELLS), coarse.device, coarse.dtype).flatten(2).transpose(1, 2)

        times = sam.memory_temporal_positional_encoding[:, 0][(ages + sam.num_maskmem - 1) % sam.num_maskmem]
        memory_keys = memories + positions(sam.memory_encoder.position_encoding, 64) + times
        times = sam.temporal_positional_encoding_projection_layer(
            get_1d_sine_pe(pointer_ages / (POINTER_SPAN - 1), 256)
        )
        pointer_keys = pointers.view(-1, 4, 64) + times[:, None]
        values = torch.cat([memories.view(1, -1, 64), pointers.view(1, -1, 64)], 1)

        tokens = coarse.flatten(2).transpose(1, 2) + 0.1 * positions(sam.vision_encoder.neck.position_encoding, 256)
        for layer in attention.layers:
            own, cross, normed = layer.self_attn, layer.cross_attn_image, layer.layer_norm1(tokens)
            shares = _shares(rotated(own.q_proj(normed)), rotated(own.k_proj(normed)))
            tokens = tokens + own.o_proj(shares @ own.v_proj(normed))
            keys = [rotated(cross.k_proj(memory_keys)), cross.k_proj(pointer_keys)]
            queries = rotated(cross.q_proj(layer.layer_norm2(tokens)))
            shares = _shares(queries, torch.cat([part.view(1, -1, 256) for part in keys], 1))
            # Shares sum to one, so projecting after the sum gives the same answer for a quarter of the work.
            tokens = tokens + cross.o_proj(cross.v_proj(shares @ values))
            tokens = tokens + layer.linear2(layer.activation(layer.linear1(layer.layer_norm3(tokens))))
        return attention.layer_norm(tokens).transpose(1, 2).reshape(1, 256, CELLS, CELLS)


def _shares(queries: Tensor, keys: Tensor) -> Tensor:
    return (queries / 256**0.5 @ keys.transpose(1, 2)).softmax(-1)


class Decoder(Stage):
    def forward(
        self,
        fine: Tensor,
        middle: Tensor,
        coarse: Tensor,
        points: Tensor,
        labels: Tensor,
        mask: Tensor,
        has_mask: Tensor,
        lacks_memory: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Four candidates' logits at stride 4, their predicted IoUs and pointers, and the log-odds of presence."""
        sam, prompts, decoder = self.sam, self.sam.prompt_encoder, self.sam.mask_decoder
        dense = torch.where(
            has_mask, prompts.mask_embed(sam.mask_downsample(mask)), prompts.no_mask_embed.weight.view(1, -1, 1, 1)
        )
        coarse = torch.where(lacks_memory, coarse + sam.no_memory_embedding.view(1, -1, 1, 1), coarse)
        asked = [decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight]
        sparse = prompts._embed_points(points[None, None], labels[None, None], pad=False)
        tokens, image = decoder.transformer(
            point_embeddings=torch.cat([torch.cat(asked)[None, None], sparse], 2),
            image_embeddings=coarse + dense,
            image_positional_embeddings=sam.get_image_wide_positional_embeddings(),
            attention_similarity=None,
        )
        image = decoder.upscale_conv1(image.transpose(2, 3).reshape(1, 256, CELLS, CELLS)) + middle
        image = decoder.activation(decoder.upscale_layer_norm(image))
        image = decoder.activation(decoder.upscale_conv2(image) + fine)
        presence, overlap, candidates = tokens[0, 0, :1], tokens[0, 0, 1:2], tokens[0, 0, 2:6]
        kernels = torch.cat([mlp(candidates[i : i + 1]) for i, mlp in enumerate(decoder.output_hypernetworks_mlps)])
        presence = decoder.pred_obj_score_head(presence)[0]
        return (
            (kernels @ image.view(32, -1)).view(4, 4 * CELLS, 4 * CELLS),
            decoder.iou_prediction_head(overlap)[0],
            torch.where(presence > 0, sam.object_pointer_proj(candidates), sam.no_object_pointer),
            presence,
        )


class MemoryEncoder(Stage):
    def forward(self, coarse: Tensor, mask: Tensor) -> Tensor:
        """A frame's memory, (cells, 64), from its features and a (1, 1, S, S) mask from 0 to 1."""
        config = self.sam.config
        scaled = mask * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        return self.sam.memory_encoder(coarse, scaled)[0][0].flatten(1).T
