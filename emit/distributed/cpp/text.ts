export * from '../../text.js';
